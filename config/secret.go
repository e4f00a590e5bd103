package config

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Secret says where a password or token is kept. A Config never holds the secret itself,
// so it cannot be printed, and one that is changed is taken up at the next connection.
type Secret struct{ File, Env string }

// Given reports whether the configuration names a place.
func (s Secret) Given() bool { return s != Secret{} }

// Read returns the secret, without the line ending that an editor adds.
func (s Secret) Read() (string, error) {
	if s.Env != "" {
		if secret := os.Getenv(s.Env); secret != "" {
			return secret, nil
		}
		return "", fmt.Errorf("the environment variable %s is not set", s.Env)
	}
	text, err := os.ReadFile(s.File)
	return strings.TrimRight(string(text), "\r\n"), err
}

// secret reads NAME_file or NAME_env.
func (s *section) secret(name string) (secret Secret) {
	if inline := s.get(name); inline.present() {
		inline.fail(fmt.Sprintf("secrets stay out of this file; give %[1]s_file or %[1]s_env", name))
	}
	secret.Env = s.get(name + "_env").text("")
	if file := s.get(name + "_file"); file.present() {
		if secret.File = file.path(""); secret.Env != "" {
			file.fail(fmt.Sprintf("give %[1]s_file or %[1]s_env, not both", name))
		}
	}
	return secret
}

// ClientTLS says whom a connection trusts, and which certificate it shows. The zero value trusts the system's authorities.
type ClientTLS struct {
	CAFile, CertFile, KeyFile string
	// ServerName, if set, is what the server's certificate must name in place of the host.
	ServerName string
}

// Load reads the files.
func (c ClientTLS) Load() (*tls.Config, error) {
	loaded := &tls.Config{ServerName: c.ServerName, MinVersion: tls.VersionTLS12}
	if c.CAFile != "" {
		pem, err := os.ReadFile(c.CAFile)
		if err != nil {
			return nil, err
		}
		if loaded.RootCAs = x509.NewCertPool(); !loaded.RootCAs.AppendCertsFromPEM(pem) {
			return nil, errors.New(c.CAFile + " holds no PEM certificate")
		}
	}
	if c.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(c.CertFile, c.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("read %s and %s: %w", c.CertFile, c.KeyFile, err)
		}
		loaded.Certificates = []tls.Certificate{pair}
	}
	return loaded, nil
}

// readClientTLS reads true, false or a mapping.
func readClientTLS(v value) *ClientTLS {
	if !v.present() || v.node.Kind == yaml.ScalarNode {
		if v.switchedOn() {
			return &ClientTLS{}
		}
		return nil
	}
	s := v.section()
	file := func(key string) string {
		if path := s.get(key); path.present() {
			return path.path("")
		}
		return ""
	}
	c := &ClientTLS{CAFile: file("ca_file"), CertFile: file("cert_file"), KeyFile: file("key_file"), ServerName: s.get("server_name").text("")}
	if (c.CertFile == "") != (c.KeyFile == "") {
		v.fail("give both cert_file and key_file, or neither")
	}
	return c
}

// switchedOn reads a boolean that is false unless set.
func (v value) switchedOn() (on bool) {
	if v.present() && v.node.Decode(&on) != nil {
		v.fail("write true or false")
	}
	return on
}
