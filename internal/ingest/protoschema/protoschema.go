// Package protoschema makes Protobuf descriptors from what users have: the files that a Schema Registry
// serves, a .proto file with its imports, or a descriptor set as protoc and buf write it.
//
// It is as lenient as a registry, in whatever does not bear on how a message is written. Custom options are dropped
// unread, and the files that every registry has built in need not be given.
package protoschema

import (
	"context"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/parser"
	"github.com/bufbuild/protocompile/reporter"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
)

// Compile links a file and its imports. texts has them by the names that they are imported by,
// each as source or as a descriptor in base64, which is how Confluent's Python client registers it.
func Compile(ctx context.Context, name string, texts map[string]string) (protoreflect.FileDescriptor, error) {
	return compile(ctx, name, func(name string) (string, error) {
		text, found := texts[name]
		if !found {
			return "", fmt.Errorf("it imports %s, and has no reference of that name", name)
		}
		return text, nil
	})
}

func compile(ctx context.Context, name string, read func(string) (string, error)) (protoreflect.FileDescriptor, error) {
	resolve := func(name string) (protocompile.SearchResult, error) {
		if found, ok := builtIn(name); ok {
			return found, nil
		}
		text, err := read(name)
		if err != nil {
			return protocompile.SearchResult{}, err
		}
		file, err := parse(name, text)
		return protocompile.SearchResult{Proto: file}, err
	}
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(protocompile.ResolverFunc(resolve))}
	files, err := compiler.Compile(ctx, name)
	if err != nil {
		return nil, err
	}
	return files[0], nil
}

func parse(name, text string) (*descriptorpb.FileDescriptorProto, error) {
	// No source is base64, since that has no blank, semicolon or brace.
	if serialized, err := base64.StdEncoding.DecodeString(text); err == nil {
		file := &descriptorpb.FileDescriptorProto{}
		err := proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(serialized, file)
		file.Name = &name
		addJSONNames(file.GetExtension(), file.GetMessageType())
		return file, err
	}
	handler := reporter.NewHandler(nil)
	tree, err := parser.Parse(name, strings.NewReader(text), handler)
	if err != nil {
		return nil, err
	}
	result, err := parser.ResultFromAST(tree, false, handler)
	if err != nil {
		return nil, err
	}
	file := result.FileDescriptorProto()
	return file, protorange.Range(file.ProtoReflect(), func(path protopath.Values) error {
		if m, ok := path.Index(-1).Value.Interface().(protoreflect.Message); ok {
			plainOptions(m.Interface())
		}
		return nil
	})
}

var wordStart = regexp.MustCompile(`_+[a-z]?`)

// addJSONNames gives fields the names that protoc would. Generated code leaves them out, and the linker needs them.
func addJSONNames(fields []*descriptorpb.FieldDescriptorProto, messages []*descriptorpb.DescriptorProto) {
	capital := func(start string) string { return strings.ToUpper(strings.TrimLeft(start, "_")) }
	for _, f := range fields {
		if f.JsonName == nil {
			f.JsonName = proto.String(wordStart.ReplaceAllStringFunc(f.GetName(), capital))
		}
	}
	for _, m := range messages {
		addJSONNames(slices.Concat(m.GetField(), m.GetExtension()), m.GetNestedType())
	}
}

type options interface {
	proto.Message
	GetUninterpretedOption() []*descriptorpb.UninterpretedOption
}

// plainOptions drops custom options, whose files Kafka Connect does not always import.
// It also takes map_entry, which registries print though protoc forbids it.
func plainOptions(m proto.Message) {
	holder, ok := m.(options)
	if !ok || len(holder.GetUninterpretedOption()) == 0 {
		return
	}
	all := slices.Clone(holder.GetUninterpretedOption())
	field := m.ProtoReflect().Descriptor().Fields().ByName("uninterpreted_option")
	kept := m.ProtoReflect().Mutable(field).List()
	kept.Truncate(0)
	message, ofMessage := m.(*descriptorpb.MessageOptions)
	for _, option := range all {
		switch name := option.GetName()[0]; {
		case name.GetIsExtension():
		case ofMessage && name.GetNamePart() == "map_entry":
			message.MapEntry = proto.Bool(option.GetIdentifierValue() == "true")
		default:
			kept.Append(protoreflect.ValueOfMessage(option.ProtoReflect()))
		}
	}
}

// Messages returns all of a file's, nested ones too, but for the entries of maps.
func Messages(file protoreflect.FileDescriptor) []protoreflect.MessageDescriptor {
	return appendMessages(nil, file.Messages())
}

func appendMessages(
	all []protoreflect.MessageDescriptor, more protoreflect.MessageDescriptors,
) []protoreflect.MessageDescriptor {
	for i := range more.Len() {
		if m := more.Get(i); !m.IsMapEntry() {
			all = appendMessages(append(all, m), m.Messages())
		}
	}
	return all
}
