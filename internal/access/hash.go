package access

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/xdg-go/scram"
)

// A client pays for the rounds at each connection, so they are fewer than a web form would use.
// PostgreSQL's own default is the least that a hash may have.
const (
	hashRounds = 50_000
	minRounds  = 4096
	maxRounds  = 1_000_000
	saltBytes  = 16
)

// Hash is a SCRAM-SHA-256 verifier. One serves both PostgreSQL's handshake and HTTP's Basic scheme.
type Hash struct {
	rounds                     int
	salt, storedKey, serverKey string
}

// HashPassword hashes a password with a new salt.
func HashPassword(password string) (Hash, error) {
	if password == "" {
		return Hash{}, errors.New("the password is empty")
	}
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt) // never fails
	return derive(password, scram.KeyFactors{Salt: string(salt), Iters: hashRounds})
}

func derive(password string, factors scram.KeyFactors) (Hash, error) {
	client, err := scram.SHA256.NewClient("", password, "")
	if err != nil { // which quotes the password
		return Hash{}, errors.New("the password has a control or unassigned character; choose another")
	}
	keys := client.GetStoredCredentials(factors)
	return Hash{factors.Iters, factors.Salt, string(keys.StoredKey), string(keys.ServerKey)}, nil
}

var hashPattern = regexp.MustCompile(`^SCRAM-SHA-256\$(\d{1,7}):([^$]+)\$([^:]+):(.+)$`)

// ParseHash reads what String writes. Its error never repeats the text, which may be a password.
func ParseHash(text string) (Hash, error) {
	parts := hashPattern.FindStringSubmatch(text)
	if parts != nil {
		decode := func(part string) string {
			decoded, _ := base64.StdEncoding.DecodeString(part) // the round trip below finds any fault
			return string(decoded)
		}
		rounds, _ := strconv.Atoi(parts[1])
		h := Hash{rounds, decode(parts[2]), decode(parts[3]), decode(parts[4])}
		if h.String() == text && rounds >= minRounds && rounds <= maxRounds && len(h.storedKey) == sha256.Size && len(h.serverKey) == sha256.Size {
			return h, nil
		}
	}
	return Hash{}, errors.New("this is not a password's hash; paste the whole line that `stratad hash-password` prints")
}

// String returns the hash as PostgreSQL stores it.
func (h Hash) String() string {
	encode := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
	return fmt.Sprintf("SCRAM-SHA-256$%d:%s$%s:%s", h.rounds, encode(h.salt), encode(h.storedKey), encode(h.serverKey))
}

func (h Hash) factors() scram.KeyFactors { return scram.KeyFactors{Salt: h.salt, Iters: h.rounds} }

func (h Hash) matches(password string) bool {
	given, err := derive(password, h.factors())
	return err == nil && hmac.Equal([]byte(given.storedKey), []byte(h.storedKey))
}

// Conversation starts the server's side of a SCRAM exchange that proves the password.
func (h Hash) Conversation() *scram.ServerConversation {
	server, _ := scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) { // never fails
		return scram.StoredCredentials{KeyFactors: h.factors(), StoredKey: []byte(h.storedKey), ServerKey: []byte(h.serverKey)}, nil
	})
	return server.NewConversation()
}
