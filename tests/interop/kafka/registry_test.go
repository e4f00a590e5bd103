//go:build interop

package kafka

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
)

// registered is a version of a subject.
type registered struct {
	ID         int             `json:"id"`
	GUID       string          `json:"guid"`
	Subject    string          `json:"subject"`
	Version    int             `json:"version"`
	Schema     string          `json:"schema"`
	SchemaType string          `json:"schemaType,omitempty"`
	References json.RawMessage `json:"references,omitempty"`
}

// mockRegistry has the paths of a Schema Registry that the serializers and the daemon use.
type mockRegistry struct {
	t   *testing.T
	mu  sync.Mutex
	all []registered
}

func startRegistry(t *testing.T) (url string) {
	m, mux := &mockRegistry{t: t}, http.NewServeMux()
	mux.HandleFunc("POST /subjects/{subject}/versions", m.register)
	mux.HandleFunc("POST /subjects/{subject}", m.register)
	mux.HandleFunc("GET /subjects/{subject}/versions", func(w http.ResponseWriter, r *http.Request) {
		var numbers []int
		for _, s := range m.subject(r) {
			numbers = append(numbers, s.Version)
		}
		assert.NoError(t, json.NewEncoder(w).Encode(numbers))
	})
	for _, path := range []string{
		"/schemas/ids/{id}", "/schemas/guids/{guid}", "/subjects/{subject}/versions/{version}",
	} {
		mux.HandleFunc("GET "+path, m.find)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.mu.Lock()
		defer m.mu.Unlock()
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func (m *mockRegistry) subject(r *http.Request) []registered {
	isOther := func(s registered) bool { return s.Subject != r.PathValue("subject") }
	return slices.DeleteFunc(slices.Clone(m.all), isOther)
}

func (m *mockRegistry) register(w http.ResponseWriter, r *http.Request) {
	var s registered
	assert.NoError(m.t, json.NewDecoder(r.Body).Decode(&s))
	versions := m.subject(r)
	if i := slices.IndexFunc(versions, func(old registered) bool { return old.Schema == s.Schema }); i >= 0 {
		s = versions[i]
	} else {
		s.ID, s.GUID, s.Subject, s.Version = len(m.all)+1, uuid.NewString(), r.PathValue("subject"), len(versions)+1
		m.all = append(m.all, s)
	}
	assert.NoError(m.t, json.NewEncoder(w).Encode(s))
}

func (m *mockRegistry) find(w http.ResponseWriter, r *http.Request) {
	i := slices.IndexFunc(m.all, func(s registered) bool {
		return r.PathValue("id") == strconv.Itoa(s.ID) || r.PathValue("guid") == s.GUID ||
			(r.PathValue("subject") == s.Subject && r.PathValue("version") == strconv.Itoa(s.Version))
	})
	if i < 0 {
		http.Error(w, `{"error_code":40403}`, http.StatusNotFound)
		return
	}
	// Python registers a descriptor, which Confluent's registry serves as source. The first version goes as it came.
	s, file := m.all[i], &descriptorpb.FileDescriptorProto{}
	if serialized, err := base64.StdEncoding.DecodeString(s.Schema); err == nil && s.ID > 1 {
		assert.NoError(m.t, proto.Unmarshal(serialized, file))
		s.Schema = testdata(m.t, "serializers/"+file.GetName())
	}
	assert.NoError(m.t, json.NewEncoder(w).Encode(s))
}
