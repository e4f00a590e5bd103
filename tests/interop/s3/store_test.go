//go:build interop

package s3_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/require"
)

const bucket, accessKey, secretKey = "lake", "tester", "made-up-secret"

// store is SeaweedFS on loopback. The daemon reaches it at endpoint, through a proxy that counts.
type store struct {
	*minio.Client
	endpoint        string
	requests, bytes atomic.Int64
}

func startStore(t *testing.T) *store {
	dir, address := testbed.Dir(t), testbed.FreeAddress(t)
	identities := filepath.Join(dir, "s3.json")
	require.NoError(t, os.WriteFile(identities, fmt.Appendf(nil,
		`{"identities": [{"name": "tester", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Admin", "Read", "List", "Write"]}]}`, accessKey, secretKey), 0o600))
	port := func(address string) string {
		_, port, err := net.SplitHostPort(address)
		require.NoError(t, err)
		return port
	}
	args := []string{
		"server", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-dir=" + dir, "-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=30", "-volume.minFreeSpace=1MiB",
		"-s3", "-s3.config=" + identities, "-s3.port=" + port(address), "-s3.port.iceberg=0", "-s3.localSocket=" + dir + "/s3.sock", "-filer.localSocket=" + dir + "/filer.sock",
	}
	for _, flag := range []string{"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port.grpc"} {
		args = append(args, "-"+flag+"="+port(testbed.FreeAddress(t)))
	}
	weed := exec.CommandContext(t.Context(), testbed.Tool(t, "bin/weed"), args...)
	weed.Dir = dir
	testbed.StartServer(t, weed)

	client, err := minio.New(address, &minio.Options{Creds: credentials.NewStaticV4(accessKey, secretKey, ""), MaxRetries: 1})
	require.NoError(t, err)
	testbed.Await(t, "SeaweedFS to take an object", func() bool {
		_ = client.MakeBucket(t.Context(), bucket, minio.MakeBucketOptions{}) // an earlier try may have made it
		_, err := client.PutObject(t.Context(), bucket, "trips/_SUCCESS", strings.NewReader("x"), 1, minio.PutObjectOptions{})
		return err == nil
	})
	s := &store{Client: client}
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	proxy.ModifyResponse = func(r *http.Response) error {
		s.requests.Add(1)
		s.bytes.Add(max(r.ContentLength, 0))
		return nil
	}
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	s.endpoint = server.URL
	return s
}
