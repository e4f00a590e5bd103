package httpapi

import (
	"context"
	"io"
	"net/http"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/row"
)

// loader takes the rows of files. `stratad load` reads those, so that no request can have the daemon open a path.
type loader interface {
	BeginLoad(ctx context.Context, table string, file api.LoadFile) (api.Load, error)
	LoadRows(ctx context.Context, table string, run api.LoadRun, rows *row.Batch) (api.Load, error)
}

const maxRowsBytes = 128 << 20

func handleLoads(mux *http.ServeMux, d loader) {
	mux.Handle("POST /v1/tables/{name}/load", action(func(request *http.Request, file api.LoadFile) (api.Load, error) {
		return d.BeginLoad(request.Context(), request.PathValue("name"), file)
	}))
	mux.Handle("POST /v1/tables/{name}/load-rows", handler(func(w http.ResponseWriter, request *http.Request) error {
		run, ok := api.ParseLoadRun(request.URL.Query())
		if !ok || request.Header.Get("Content-Type") != api.RowsType {
			return answer.BadRequest.Fail("this route takes only what `stratad load` sends")
		}
		body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, maxRowsBytes))
		if err != nil {
			return answer.BadRequest.Fail("cannot read the rows, which may take %d bytes: %v", maxRowsBytes, err)
		}
		rows, err := row.Decode(body)
		if err != nil {
			return answer.BadRequest.Fail("%v; use the same version of stratad as the daemon", err)
		}
		load, err := d.LoadRows(request.Context(), request.PathValue("name"), run, rows)
		if err != nil {
			return err
		}
		return writeJSON(w, http.StatusOK, load)
	}))
}
