package protoschema

import (
	"strings"

	"github.com/bufbuild/protocompile"
	// Each registers one of the files under google/type.
	_ "google.golang.org/genproto/googleapis/type/calendarperiod"
	_ "google.golang.org/genproto/googleapis/type/color"
	_ "google.golang.org/genproto/googleapis/type/date"
	_ "google.golang.org/genproto/googleapis/type/datetime"
	_ "google.golang.org/genproto/googleapis/type/dayofweek"
	_ "google.golang.org/genproto/googleapis/type/decimal"
	_ "google.golang.org/genproto/googleapis/type/expr"
	_ "google.golang.org/genproto/googleapis/type/fraction"
	_ "google.golang.org/genproto/googleapis/type/interval"
	_ "google.golang.org/genproto/googleapis/type/latlng"
	_ "google.golang.org/genproto/googleapis/type/localized_text"
	_ "google.golang.org/genproto/googleapis/type/money"
	_ "google.golang.org/genproto/googleapis/type/month"
	_ "google.golang.org/genproto/googleapis/type/phone_number"
	_ "google.golang.org/genproto/googleapis/type/postaladdress"
	_ "google.golang.org/genproto/googleapis/type/quaternion"
	_ "google.golang.org/genproto/googleapis/type/timeofday"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// confluent has as much of the registry's own files as reading needs. meta.proto defines only options.
var confluent = map[string]string{
	"confluent/meta.proto":          ``,
	"confluent/types/decimal.proto": `import public "confluent/type/decimal.proto";`,
	"confluent/type/decimal.proto": `package confluent.type;
		message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }`,
	"confluent/type/variant.proto": `package confluent.type;
		message Variant { bytes metadata = 1; bytes value = 2; }`,
}

// builtIn finds the files that serializers do not register. They go before any copy that a user has,
// which would clash with the one that another of them imports.
func builtIn(name string) (protocompile.SearchResult, bool) {
	if text, found := confluent[name]; found {
		return protocompile.SearchResult{Source: strings.NewReader(`syntax = "proto3"; ` + text)}, true
	}
	if !strings.HasPrefix(name, "google/type/") && !strings.HasPrefix(name, "google/protobuf/") {
		return protocompile.SearchResult{}, false
	}
	file, err := protoregistry.GlobalFiles.FindFileByPath(name)
	return protocompile.SearchResult{Desc: file}, err == nil
}
