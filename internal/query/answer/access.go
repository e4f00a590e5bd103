package answer

import "net/http"

// The codes for a caller who is not let in.
var (
	Unauthenticated    = Code{"unauthenticated", http.StatusUnauthorized, "28P01"}
	TooManyConnections = Code{"too_many_connections", http.StatusServiceUnavailable, "53300"}
)
