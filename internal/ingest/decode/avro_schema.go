package decode

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hamba/avro/v2"
	"github.com/stratad/stratad/internal/row"
)

// Confluent's registry checks neither names nor defaults, and Kafka Connect makes names such as
// connect-test.core. Neither bears on how a value is written, so the library is kept from checking them.
func init() { avro.SkipNameValidation = true }

// noNamespace stands in for the null namespace, which the library would take for the enclosing one.
const noNamespace = "null"

// parseAvro parses the last of some schemas, which may use the types of those before it.
func parseAvro(sources []source) (schema avro.Schema, err error) {
	cache, defined := &avro.SchemaCache{}, avroNames{}
	for _, s := range sources {
		var tree any
		if err := json.Unmarshal([]byte(s.text), &tree); err != nil {
			return nil, err
		}
		text, err := json.Marshal(defined.plain(tree, noNamespace))
		if err != nil {
			return nil, err
		}
		if schema, err = avro.ParseBytesWithCache(text, "", cache); err != nil {
			return nil, err
		}
	}
	return schema, nil
}

// avroNames has the full names of the types that are defined so far.
type avroNames map[string]bool

// plain returns a schema's JSON with every name in full, and with only what reading needs.
func (n avroNames) plain(schema any, namespace string) any {
	switch s := schema.(type) {
	case string:
		for _, full := range []string{namespace + "." + s, noNamespace + "." + strings.TrimPrefix(s, ".")} {
			if n[full] {
				return full
			}
		}
	case []any:
		for i, branch := range s {
			s[i] = n.plain(branch, namespace)
		}
	case map[string]any:
		return n.plainObject(s, namespace)
	}
	return schema
}

func (n avroNames) plainObject(s map[string]any, namespace string) any {
	kind, named := s["type"].(string)
	if !named {
		return n.plain(s["type"], namespace)
	}
	out := map[string]any{"type": n.plain(kind, namespace)}
	switch kind {
	case "record", "error", "enum", "fixed":
		out["name"], namespace = n.define(s, namespace)
	}
	for key, value := range s {
		switch key {
		case "symbols", "size", "logicalType", "precision", "scale", "connect.name":
			out[key] = value
		case "items", "values":
			out[key] = n.plain(value, namespace)
		case "fields":
			out[key] = n.plainFields(value, namespace)
		}
	}
	return out
}

func (n avroNames) plainFields(list any, namespace string) any {
	fields, _ := list.([]any)
	for i, item := range fields {
		if f, ok := item.(map[string]any); ok {
			fields[i] = map[string]any{"name": f["name"], "aliases": f["aliases"], "type": n.plain(f["type"], namespace)}
		}
	}
	return list
}

// define notes a named type, and returns its full name and its namespace.
func (n avroNames) define(s map[string]any, enclosing string) (full, namespace string) {
	name, _ := s["name"].(string)
	namespace, given := s["namespace"].(string)
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		namespace, name = name[:dot], name[dot+1:]
	} else if !given {
		namespace = enclosing
	}
	namespace = cmp.Or(namespace, noNamespace)
	full = namespace + "." + name
	n[full] = true
	return full, namespace
}

var avroKinds = map[avro.Type]row.Kind{
	avro.Int: row.Int64, avro.Long: row.Int64, avro.Float: row.Float64, avro.Double: row.Float64,
	avro.Boolean: row.Bool, avro.String: row.String, avro.Enum: row.String,
	avro.Bytes: row.String, avro.Fixed: row.String,
}

// avroDeclared has what the records so far declare, since one may hold itself.
type avroDeclared map[*avro.RecordSchema]*Declared

func (made avroDeclared) of(schema avro.Schema) *Declared {
	switch s := schema.(type) {
	case *avro.RefSchema:
		return made.of(s.Schema())
	case *avro.ArraySchema:
		return &Declared{items: made.of(s.Items())}
	case *avro.UnionSchema:
		isNull := func(branch avro.Schema) bool { return branch.Type() == avro.Null }
		branches := slices.DeleteFunc(slices.Clone(s.Types()), isNull)
		if len(branches) != 1 {
			return nil
		}
		return made.of(branches[0])
	case *avro.RecordSchema:
		if made[s] == nil {
			made[s] = &Declared{fields: map[string]*Declared{}}
			made.addFields(s)
		}
		return made[s]
	}
	return declaredScalar(schema)
}

func (made avroDeclared) addFields(s *avro.RecordSchema) {
	fields := made[s].fields
	for _, f := range s.Fields() {
		declared := made.of(f.Type())
		fields[strings.ToLower(f.Name())] = declared
		for _, alias := range f.Aliases() {
			if _, taken := fields[strings.ToLower(alias)]; !taken {
				fields[strings.ToLower(alias)] = declared
			}
		}
	}
}

// declaredScalar has nothing to say of how a logical type is coded, since the transcoder spells those.
func declaredScalar(schema avro.Schema) *Declared {
	var logical avro.LogicalSchema
	if s, ok := schema.(avro.LogicalTypeSchema); ok {
		logical = s.Logical()
	}
	if decimal, ok := logical.(*avro.DecimalLogicalSchema); ok {
		return &Declared{Type: decimalType(decimal.Precision(), decimal.Scale())}
	}
	s, ok := schema.(avro.PropertySchema)
	if !ok || logical != nil || s.Prop("logicalType") != nil {
		return nil
	}
	if name, _ := s.Prop("connect.name").(string); connectTypes[name] != nil {
		return connectTypes[name]
	}
	return &Declared{Type: row.Type{Kind: avroKinds[schema.Type()]}}
}
