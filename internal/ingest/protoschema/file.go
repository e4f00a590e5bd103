package protoschema

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
)

// Type is a message type with all that it needs, as a value, so that a reload can tell whether it has changed.
type Type struct {
	Name protoreflect.FullName
	// files is a serialized FileDescriptorSet.
	files string
}

// Descriptor returns nil for the zero Type.
func (t Type) Descriptor() protoreflect.MessageDescriptor {
	message, _ := t.link() // Choose has tried it
	return message
}

func (t Type) link() (protoreflect.MessageDescriptor, error) {
	var set descriptorpb.FileDescriptorSet
	if err := proto.Unmarshal([]byte(t.files), &set); err != nil {
		return nil, err
	}
	files, err := protodesc.NewFiles(&set)
	if err != nil {
		return nil, err
	}
	found, err := files.FindDescriptorByName(t.Name)
	message, _ := found.(protoreflect.MessageDescriptor)
	return message, err
}

// Load reads a .proto file, or with any other ending a descriptor set, and returns the files that it defines.
// Imports are looked for in the given folders, then in the file's own, and then in those above it.
func Load(ctx context.Context, path string, folders []string) ([]protoreflect.FileDescriptor, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if !strings.EqualFold(filepath.Ext(path), ".proto") {
		return loadSet(ctx, text)
	}
	folders = slices.Clone(folders)
	for below := path; filepath.Dir(below) != below; below = filepath.Dir(below) {
		folders = append(folders, filepath.Dir(below))
	}
	file, err := compile(ctx, path, func(name string) (string, error) {
		if name == path {
			return string(text), nil
		}
		return readImport(name, folders)
	})
	return []protoreflect.FileDescriptor{file}, err
}

func readImport(name string, folders []string) (string, error) {
	for _, folder := range folders {
		text, err := os.ReadFile(filepath.Join(folder, name))
		if !errors.Is(err, fs.ErrNotExist) {
			return string(text), err
		}
	}
	return "", fmt.Errorf("cannot find the import %s; add its folder to import_paths", name)
}

// loadSet leaves out the files that are only there to be imported.
func loadSet(ctx context.Context, serialized []byte) ([]protoreflect.FileDescriptor, error) {
	var set descriptorpb.FileDescriptorSet
	if err := proto.Unmarshal(serialized, &set); err != nil || len(set.GetFile()) == 0 {
		return nil, errors.New("it is not a descriptor set, and its name does not end in .proto")
	}
	texts, imported := map[string]string{}, map[string]bool{}
	for _, file := range set.GetFile() {
		one, err := proto.Marshal(file)
		if err != nil {
			return nil, err
		}
		texts[file.GetName()] = base64.StdEncoding.EncodeToString(one)
		for _, name := range file.GetDependency() {
			imported[name] = true
		}
	}
	var files []protoreflect.FileDescriptor
	for _, file := range set.GetFile() {
		if imported[file.GetName()] {
			continue
		}
		linked, err := compile(ctx, file.GetName(), func(name string) (string, error) {
			text, found := texts[name]
			if !found {
				return "", fmt.Errorf("it lacks the import %s; give protoc --include_imports", name)
			}
			return text, nil
		})
		if err != nil {
			return nil, err
		}
		files = append(files, linked)
	}
	return files, nil
}

// Choose finds a message in some files or their imports, by its full name or the end of that.
// With no name it takes the only one that is no other's field.
func Choose(files []protoreflect.FileDescriptor, name string) (Type, error) {
	var found []protoreflect.MessageDescriptor
	if name == "" {
		found = outermost(files)
	} else {
		found = named(WithImports(files...), strings.TrimPrefix(name, "."))
	}
	if len(found) != 1 {
		if len(found) == 0 {
			found = messagesOf(files)
		}
		return Type{}, fmt.Errorf("name one of its messages: %s", namesOf(found))
	}
	var set descriptorpb.FileDescriptorSet
	for _, file := range WithImports(found[0].ParentFile()) {
		set.File = append(set.File, protodesc.ToFileDescriptorProto(file))
	}
	serialized, err := proto.MarshalOptions{Deterministic: true}.Marshal(&set)
	if err != nil {
		return Type{}, err
	}
	t := Type{Name: found[0].FullName(), files: string(serialized)}
	_, err = t.link()
	return t, err
}

func messagesOf(files []protoreflect.FileDescriptor) (all []protoreflect.MessageDescriptor) {
	for _, file := range files {
		all = append(all, Messages(file)...)
	}
	return all
}

func named(files []protoreflect.FileDescriptor, name string) (found []protoreflect.MessageDescriptor) {
	for _, m := range messagesOf(files) {
		switch full := string(m.FullName()); {
		case full == name:
			return []protoreflect.MessageDescriptor{m}
		case strings.HasSuffix(full, "."+name):
			found = append(found, m)
		}
	}
	return found
}

func outermost(files []protoreflect.FileDescriptor) []protoreflect.MessageDescriptor {
	all, used := messagesOf(files), map[protoreflect.FullName]bool{}
	for _, m := range all {
		for i := range m.Fields().Len() {
			field := m.Fields().Get(i)
			if field.IsMap() {
				field = field.MapValue()
			}
			if inner := field.Message(); inner != nil && inner.FullName() != m.FullName() {
				used[inner.FullName()] = true
			}
		}
	}
	return slices.DeleteFunc(all, func(m protoreflect.MessageDescriptor) bool { return used[m.FullName()] })
}

func namesOf(messages []protoreflect.MessageDescriptor) string {
	const shown = 20
	var names []string
	for _, m := range messages[:min(len(messages), shown)] {
		names = append(names, string(m.FullName()))
	}
	if len(messages) > shown {
		names = append(names, "...")
	}
	return strings.Join(names, ", ")
}

// WithImports returns some files and all that they import, each once.
func WithImports(files ...protoreflect.FileDescriptor) []protoreflect.FileDescriptor {
	all, seen := slices.Clone(files), map[string]bool{}
	for i := 0; i < len(all); i++ {
		imports := all[i].Imports()
		for k := range imports.Len() {
			if file := imports.Get(k).FileDescriptor; !seen[file.Path()] {
				all, seen[file.Path()] = append(all, file), true
			}
		}
	}
	return all
}
