package httpapi

import (
	"context"
	"io"
	"net/http"

	"github.com/stratad/stratad/internal/api"
)

// operator is the part of Daemon that changes it while it runs.
type operator interface {
	Replay(ctx context.Context, table string) (api.Replayed, error)
	Pause(ctx context.Context, table string) (api.TableStatus, error)
	Resume(ctx context.Context, table string, how api.Resume) (api.TableStatus, error)
	Delete(ctx context.Context, table string, what api.Delete) (api.Deleted, error)
	ExpireTable(ctx context.Context, table string, how api.Expire) (api.Deleted, error)
	PurgeRejects(ctx context.Context, table string) (api.Purged, error)
	Export(ctx context.Context, w io.Writer) error
}

func handleOperations(mux *http.ServeMux, d operator) {
	mux.Handle("POST /v1/tables/{name}/replay", action(func(request *http.Request, _ struct{}) (api.Replayed, error) {
		return d.Replay(request.Context(), request.PathValue("name"))
	}))
	mux.Handle("POST /v1/tables/{name}/pause", action(func(request *http.Request, _ struct{}) (api.TableStatus, error) {
		return d.Pause(request.Context(), request.PathValue("name"))
	}))
	mux.Handle("POST /v1/tables/{name}/resume", action(func(request *http.Request, how api.Resume) (api.TableStatus, error) {
		return d.Resume(request.Context(), request.PathValue("name"), how)
	}))
	mux.Handle("POST /v1/tables/{name}/delete", action(func(request *http.Request, what api.Delete) (api.Deleted, error) {
		return d.Delete(request.Context(), request.PathValue("name"), what)
	}))
	mux.Handle("POST /v1/tables/{name}/expire", action(func(request *http.Request, how api.Expire) (api.Deleted, error) {
		return d.ExpireTable(request.Context(), request.PathValue("name"), how)
	}))
	mux.Handle("POST /v1/tables/{name}/purge-rejects", action(func(request *http.Request, _ struct{}) (api.Purged, error) {
		return d.PurgeRejects(request.Context(), request.PathValue("name"))
	}))
	mux.Handle("POST /v1/backup", handler(func(w http.ResponseWriter, request *http.Request) error {
		if _, err := readJSON[struct{}](w, request); err != nil {
			return err
		}
		w.Header().Set("Content-Type", "application/octet-stream")
		_ = d.Export(request.Context(), w) // the stream itself tells of a failure
		return nil
	}))
}
