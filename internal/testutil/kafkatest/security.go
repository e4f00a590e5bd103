package kafkatest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/ingest/kafka"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The login that a cluster knows, by each mechanism.
const (
	User     = "reader"
	Password = "open-sesame-7391"
)

// SessionLifetime is the connections.max.reauth.ms of the SASL port.
const SessionLifetime = 4 * time.Second

// Ports are a cluster's guarded addresses. All use TLS.
type Ports struct{ TLS, MutualTLS, SASL string }

// Certificates are PEM files. Server and Client each hold a key and its certificate, which CA has signed.
type Certificates struct{ CA, Server, Client string }

// NewCertificates makes some for 127.0.0.1.
func NewCertificates(t *testing.T) Certificates {
	dir := t.TempDir()
	var authority *x509.Certificate
	var signer *ecdsa.PrivateKey
	issue := func(name string) string {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		require.NoError(t, err)
		template := &x509.Certificate{
			Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
			IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, BasicConstraintsValid: true,
		}
		var text []byte
		if authority == nil {
			template.IsCA, template.KeyUsage, authority, signer = true, x509.KeyUsageCertSign, template, key
		} else {
			private, err := x509.MarshalPKCS8PrivateKey(key)
			require.NoError(t, err)
			text = pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})
		}
		signed, err := x509.CreateCertificate(rand.Reader, template, authority, &key.PublicKey, signer)
		require.NoError(t, err)
		path := filepath.Join(dir, name+".pem")
		require.NoError(t, os.WriteFile(path, append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})...), 0o600))
		return path
	}
	return Certificates{CA: issue("ca"), Server: issue("server"), Client: issue("client")}
}

func security(t *testing.T, c Cluster, files Certificates) {
	ports := c.Secured(t)
	trusting := func(address, more string) string {
		return fmt.Sprintf("brokers: [%q], tls: {ca_file: %q%s}", address, files.CA, more)
	}
	login := func(mechanism string) string {
		return trusting(ports.SASL, "") + fmt.Sprintf(", sasl: {mechanism: %s, username: %s, password_file: password}", mechanism, User)
	}
	const wrongPassword = "wrong-" + Password
	for name, test := range map[string]struct{ right, wrong, complaint string }{
		"TLS":           {trusting(ports.TLS, ""), fmt.Sprintf("brokers: [%q], tls: true", ports.TLS), "check ca_file"},
		"no TLS":        {trusting(ports.TLS, ""), fmt.Sprintf("brokers: [%q]", ports.TLS), "kafka.tls"},
		"mutual TLS":    {trusting(ports.MutualTLS, fmt.Sprintf(", cert_file: %q, key_file: %[1]q", files.Client)), trusting(ports.MutualTLS, ""), "kafka.tls"},
		"no login":      {login("plain"), trusting(ports.SASL, ""), "kafka.sasl"},
		"PLAIN":         {login("plain"), "", "kafka.sasl"},
		"SCRAM-SHA-256": {login("scram-sha-256"), "", "kafka.sasl"},
		"SCRAM-SHA-512": {login("scram-sha-512"), "", "kafka.sasl"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := NewRig(t, c.Address(0))
			setPassword := func(password string) {
				require.NoError(t, os.WriteFile(filepath.Join(r.Dir, "password"), []byte(password+"\n"), 0o600))
			}
			setPassword(Password)
			right, err := config.LoadKafka(filepath.Join(r.Dir, "kafka.yaml"), []byte("kafka: {"+test.right+"}"))
			require.NoError(t, err)
			writeNumbers(t, right, r.Topic, 100)

			if r.Kafka = "{" + test.wrong + "}"; test.wrong == "" {
				r.Kafka = "{" + test.right + "}"
				setPassword(wrongPassword)
			}
			r.Start()
			assert.NotContains(t, r.AwaitReason("paused", test.complaint), Password)
			testbed.Await(t, "the log", func() bool { return r.Logs.FilterMessage("ingest is waiting").Len() > 0 })
			// A mended password needs no restart.
			logs := r.Logs
			if setPassword(Password); test.wrong != "" {
				r.Kafka = "{" + test.right + "}"
				r.Start()
			}
			r.ExpectNumbers(1, 100)
			if test.wrong == "" {
				outlastsSessions(r, right)
			}
			for _, entry := range logs.All() {
				assert.NotContains(t, fmt.Sprint(entry.Message, entry.ContextMap()), Password)
			}
		})
	}
}

// outlastsSessions reads on one connection for longer than two logins last. Nothing retries here, so a cut would show.
func outlastsSessions(r *Rig, c config.Kafka) {
	client := kafka.NewClient(c, r.Topic)
	defer client.Reset()
	partitions, err := client.Partitions(r.T.Context(), r.Topic)
	require.NoError(r.T, err)
	cursor := client.NewCursor(kafka.Position{LeaderEpoch: kafka.NoEpoch})
	for end := time.Now().Add(2 * SessionLifetime); time.Now().Before(end); {
		_, err := cursor.Fetch(r.T.Context(), partitions[0], 200*time.Millisecond, nil)
		require.NoError(r.T, err)
	}
}

// writeNumbers sends x from 1 to last through the product's own client, so that its login is tried for writing too.
func writeNumbers(t *testing.T, c config.Kafka, topic string, last int) {
	client := kafka.NewClient(c)
	defer client.Reset()
	writer, err := client.NewWriter(t.Context(), topic)
	require.NoError(t, err)
	defer writer.Close()
	var values [][]byte
	for _, value := range Numbers(1, last) {
		values = append(values, []byte(value))
	}
	require.NoError(t, writer.Write(t.Context(), values))
}
