package config

import (
	"github.com/stratad/stratad/internal/ingest/protoschema"
)

// Protobuf has the types of a table's messages where a file gives them. A zero one leaves that to the Schema Registry.
type Protobuf struct {
	Value, Key protoschema.Type
	given      bool
}

// NeedsRegistry reports whether the table's messages cannot be read without a Schema Registry.
func (t Table) NeedsRegistry() bool {
	return t.Format == "avro" || (t.Format == "protobuf" && !t.Messages.Protobuf.given)
}

func readProtobuf(v value, t Table) (p Protobuf) {
	if !v.present() {
		return p
	}
	p.given = true
	s := v.section()
	file, message, keyMessage := s.get("file").required("order.proto"), s.get("message"), s.get("key_message")
	var folders []string
	for _, item := range s.get("import_paths").list() {
		folders = append(folders, item.path("."))
	}
	if t.Format != "protobuf" {
		v.fail("this is for Protobuf messages; add `format: protobuf`, or remove it")
	}
	if !file.present() {
		return p
	}
	files, err := protoschema.Load(v.ctx, file.path(""), folders)
	if err != nil {
		file.fail(err.Error())
		return p
	}
	if p.Value, err = protoschema.Choose(files, message.text("")); err != nil {
		message.fail(err.Error())
	}
	if keyMessage.present() {
		if p.Key, err = protoschema.Choose(files, keyMessage.text("")); err != nil {
			keyMessage.fail(err.Error())
		}
	}
	return p
}
