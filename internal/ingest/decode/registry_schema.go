package decode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/hamba/avro/v2"
	"github.com/stratad/stratad/internal/ingest/protoschema"
	"google.golang.org/protobuf/reflect/protoreflect"
)

const (
	formatAvro     = "avro"
	formatProtobuf = "protobuf"
	formatJSON     = "json"
)

// schema is one of a registry's, parsed. It never changes.
type schema struct {
	format   string
	avro     avro.Schema
	declared *Declared
	proto    protoreflect.FileDescriptor
	versions protoVersions
}

func (r *Registry) load(ctx context.Context, id schemaID) (*schema, error) {
	root, err := r.find(ctx, id)
	if err != nil {
		return nil, err
	}
	s := &schema{format: root.format()}
	if s.format == formatJSON {
		return s, nil
	}
	home, err := r.home(ctx, id, root)
	if err != nil {
		return nil, err
	}
	sources, err := r.gather(ctx, source{text: root.Schema}, root.References, home, map[reference]bool{})
	switch {
	case err != nil:
	case s.format == formatAvro:
		s.avro, err = parseAvro(sources)
		if err == nil {
			s.declared = avroDeclared{}.of(s.avro)
		}
	case s.format == formatProtobuf:
		s.proto, err = parseProtobuf(ctx, sources)
		if err == nil {
			s.versions, err = r.versions(ctx, home)
		}
	default:
		err = fmt.Errorf("its type %.20q is not known", root.SchemaType)
	}
	return s, err
}

func (r registered) format() string { return strings.ToLower(cmp.Or(r.SchemaType, formatAvro)) }

func parseProtobuf(ctx context.Context, sources []source) (protoreflect.FileDescriptor, error) {
	const root = "(schema)"
	texts := map[string]string{}
	for _, s := range sources {
		texts[cmp.Or(s.name, root)] = s.text
	}
	return protoschema.Compile(ctx, root, texts)
}

// maxVersions is how far back a field's names are followed.
const maxVersions = 100

// versions gathers the message types of the topic's subject. Protobuf has no aliases: a field
// is its number, and only the other versions tell what else that has been called.
func (r *Registry) versions(ctx context.Context, home string) (protoVersions, error) {
	path := "/subjects/" + url.PathEscape(qualified(home, r.subject)) + "/versions"
	var numbers []int
	if err := r.get(ctx, path+"?deleted=true", &numbers); err != nil && !withheld(err) {
		return nil, &Outage{err}
	}
	slices.SortFunc(numbers, func(a, b int) int { return cmp.Compare(b, a) })
	all := protoVersions{}
	for _, number := range numbers[:min(len(numbers), maxVersions)] {
		files, err := r.version(ctx, fmt.Sprintf("%s/%d?deleted=true", path, number), home)
		if errors.As(err, new(*Outage)) && !withheld(err) {
			return nil, err
		}
		for _, file := range files {
			for _, m := range protoschema.Messages(file) {
				all[m.FullName()] = append(all[m.FullName()], m)
			}
		}
	}
	return all, nil
}

// version returns a version's file and its imports.
func (r *Registry) version(ctx context.Context, path, home string) ([]protoreflect.FileDescriptor, error) {
	if files, ok := r.files.Get(path); ok {
		return files, nil
	}
	reply, err := r.getSchema(ctx, path)
	if err != nil || reply.format() != formatProtobuf {
		return nil, err
	}
	sources, err := r.gather(ctx, source{text: reply.Schema}, reply.References, home, map[reference]bool{})
	if err != nil {
		return nil, err
	}
	file, err := parseProtobuf(ctx, sources)
	if err != nil {
		return nil, err
	}
	files := protoschema.WithImports(file)
	r.files.Add(path, files)
	return files, nil
}

// withheld reports whether the registry works, but does not have or will not show what was asked for.
func withheld(err error) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && (refused.final() || refused.status == http.StatusForbidden || refused.status == http.StatusOK)
}
