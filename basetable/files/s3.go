package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/datadir"
	"golang.org/x/sync/errgroup"
)

// bucketStore reads S3. The engine cannot, so the bytes that it will want of an object are put at
// their own offsets in a sparse file. That file has no name, so not even a crash leaves it behind.
type bucketStore struct {
	client    minio.Core
	transport *http.Transport
	options   Options
	retryTime time.Duration
}

const (
	// A request is for up to partBytes, and has partTime for them, so that a stalled one ends.
	partBytes   = 8 << 20
	partTime    = 2 * time.Minute
	partsAtOnce = 4
	// gapBytes are quicker to fetch than to skip with another request.
	gapBytes = 64 << 10
)

func connect(c config.S3, options Options) (*bucketStore, error) {
	endpoint, err := url.Parse(cmp.Or(c.Endpoint, os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL")))
	if err != nil || endpoint.Host == "" {
		return nil, errors.New("no endpoint is named; set the table's s3.endpoint, or AWS_ENDPOINT_URL, to a URL such as https://s3.eu-west-1.amazonaws.com")
	}
	// The library's other providers read files, run programs or ask a metadata service. With no keys, requests go unsigned.
	keys := credentials.NewEnvAWS()
	if c.AccessKeyID != "" {
		secret, err := c.SecretAccessKey.Read()
		if err != nil {
			return nil, fmt.Errorf("read the secret access key: %w", err)
		}
		keys = credentials.NewStaticV4(c.AccessKeyID, secret, "")
	}
	secure := endpoint.Scheme != "http"
	transport, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, err
	}
	if transport.TLSClientConfig, err = (config.ClientTLS{CAFile: c.CAFile}).Load(); err != nil {
		return nil, err
	}
	client, err := minio.New(endpoint.Host, &minio.Options{
		Creds: keys, Secure: secure, Transport: transport, MaxRetries: 1,
		Region: cmp.Or(c.Region, os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
	})
	if err != nil {
		return nil, err
	}
	client.SetS3EnableDualstack(false)
	return &bucketStore{client: minio.Core{Client: client}, transport: transport, options: options, retryTime: retryTime}, nil
}

func splitPath(path string) (bucket, key string) {
	bucket, key, _ = strings.Cut(strings.TrimPrefix(path, config.S3Scheme), "/")
	return bucket, key
}

func (p *places) listRemote(ctx context.Context, folder, pattern string, add adder) error {
	s, err := p.s3()
	if err != nil {
		return err
	}
	bucket, prefix := splitPath(folder + "/")
	start := pattern[:strings.IndexAny(pattern+"*", `*?[{\`)]
	deep := strings.Contains(pattern, "/") || strings.Contains(pattern, "**")
	options := minio.ListObjectsOptions{Prefix: prefix + start, Recursive: deep}
	return s.persist(ctx, func() (advanced bool, err error) {
		for object := range s.client.ListObjectsIter(ctx, bucket, options) {
			if object.Err != nil {
				return advanced, object.Err
			}
			name := strings.TrimPrefix(object.Key, prefix)
			if strings.HasSuffix(name, "/") {
				continue
			}
			options.StartAfter, advanced = object.Key, true
			if !doublestar.MatchUnvalidated(pattern, name) {
				continue
			}
			if err := add(name, object.Size, object.ETag); err != nil {
				return advanced, lasting{err}
			}
		}
		return advanced, nil
	})
}

// explain adds the remedy to a refusal by S3.
func explain(err error) error {
	switch response := minio.ToErrorResponse(err); {
	case response.StatusCode == http.StatusPreconditionFailed, response.StatusCode == http.StatusRequestedRangeNotSatisfiable, response.Code == minio.NoSuchKey:
		return basetable.ErrChanged
	case response.StatusCode == http.StatusForbidden:
		return fmt.Errorf("S3 refused (%s): %w; check the table's s3 keys, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, "+
			"and that they may list the bucket and get its objects", response.Code, err)
	}
	return err
}

// span is a range of bytes.
type span struct{ from, to int64 }

// requests returns the spans, joined where they are close and cut where they are long.
func requests(spans []span, size int64) (parts []span, bytes int64) {
	var joined []span
	for _, s := range slices.SortedFunc(slices.Values(spans), func(a, b span) int { return cmp.Compare(a.from, b.from) }) {
		if s = (span{max(s.from, 0), min(s.to, size)}); len(joined) > 0 && s.from <= joined[len(joined)-1].to+gapBytes {
			joined[len(joined)-1].to = max(joined[len(joined)-1].to, s.to)
		} else {
			joined = append(joined, s)
		}
	}
	for _, s := range joined {
		for from := s.from; from < s.to; from += partBytes {
			parts, bytes = append(parts, span{from, min(from+partBytes, s.to)}), bytes+min(partBytes, s.to-from)
		}
	}
	return parts, bytes
}

func (s *bucketStore) open(f file) (*handle, error) {
	temp, err := os.CreateTemp(s.options.TempDir, "object")
	if err != nil {
		return nil, err
	}
	if err := errors.Join(os.Remove(temp.Name()), temp.Truncate(f.Size)); err != nil {
		return nil, errors.Join(err, temp.Close())
	}
	h, fetched := &handle{File: temp}, false
	h.need = func(ctx context.Context, spans []span) error {
		parts, bytes := requests(spans, f.Size)
		if err := datadir.CheckSpace(s.options.TempDir, s.options.MinFree+bytes); err != nil {
			return err
		}
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(partsAtOnce)
		for _, part := range parts {
			fetched = true
			group.Go(func() error { return s.fetch(ctx, f, part, io.NewOffsetWriter(temp, part.from)) })
		}
		return group.Wait()
	}
	// Each request names the version that it wants.
	h.unchanged = func(ctx context.Context) error {
		if fetched {
			return nil
		}
		return s.fetch(ctx, f, span{0, 1}, io.Discard)
	}
	return h, nil
}

// fetch goes on from where a try has broken off.
func (s *bucketStore) fetch(ctx context.Context, f file, part span, w io.Writer) error {
	return s.persist(ctx, func() (bool, error) {
		out := &counted{to: w}
		err := s.get(ctx, f, part, out)
		part.from += out.bytes
		return out.bytes >= min(gapBytes, part.to-part.from), err
	})
}

func (s *bucketStore) get(ctx context.Context, f file, part span, w io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, partTime)
	defer cancel()
	var options minio.GetObjectOptions
	if err := errors.Join(options.SetMatchETag(f.Version), options.SetRange(part.from, part.to-1)); err != nil {
		return lasting{err}
	}
	bucket, key := splitPath(f.Path)
	body, info, _, err := s.client.GetObject(ctx, bucket, key, options)
	if err != nil {
		return err
	}
	defer body.Close()
	switch {
	case info.ETag != f.Version:
		return lasting{basetable.ErrChanged}
	case info.Size != part.to-part.from:
		return lasting{fmt.Errorf("S3 gave %d bytes for a range of %d; the store must support ranges",
			info.Size, part.to-part.from)}
	}
	_, err = io.CopyN(w, body, info.Size)
	return err
}
