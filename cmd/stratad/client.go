package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/query/answer"
	"golang.org/x/term"
)

// asClient makes a command one that asks a running daemon.
func asClient(command *cobra.Command, work func(ctx context.Context, client *api.Client, args []string) error) *cobra.Command {
	path := command.Flags().String("config", "", "find the daemon by its configuration `file`")
	address := command.Flags().String("addr", "", "the daemon's `URL` (default http://"+config.DefaultHTTP+")")
	user := command.Flags().String("user", "", "log in with this `name` (default $STRATAD_USER); the password is $STRATAD_PASSWORD, or is asked for")
	caFile := command.Flags().String("ca-file", "", "trust the certificates in this PEM `file`, and not the system's (default $STRATAD_CA_FILE)")
	command.MarkFlagsMutuallyExclusive("config", "addr")
	command.RunE = action(func(ctx context.Context, args []string) error {
		login, err := logIn(ctx, cmp.Or(*user, os.Getenv("STRATAD_USER")))
		if err != nil {
			return err
		}
		if *path != "" {
			*address, login.TLS, err = findDaemon(*path)
		} else if file := cmp.Or(*caFile, os.Getenv("STRATAD_CA_FILE")); file != "" {
			login.TLS, _, err = trust(file)
		}
		if err != nil {
			return err
		}
		client := api.NewClient(cmp.Or(*address, config.DefaultHTTP)).As(login)
		client.Waiting = func() func() { return working(command.CommandPath()) }
		err = work(ctx, client, args)
		if problem, ok := errors.AsType[*api.Problem](err); ok && problem.Code == answer.Unauthenticated.Name && login.User == "" {
			return errors.New("the daemon asks who you are; give --user, or set STRATAD_USER and STRATAD_PASSWORD")
		}
		return err
	})
	return command
}

func logIn(ctx context.Context, user string) (login api.Login, err error) {
	login = api.Login{User: user, Password: os.Getenv("STRATAD_PASSWORD")}
	switch {
	case user == "" || login.Password != "":
	case term.IsTerminal(int(os.Stdin.Fd())):
		login.Password, err = askPassword(ctx, "Password for "+user+": ")
	default:
		err = fmt.Errorf("there is no terminal to ask for the password of %s; set STRATAD_PASSWORD", user)
	}
	return login, err
}

// findDaemon returns the address of this host's daemon, and trusts its own certificate, whatever name that has.
func findDaemon(configFile string) (address string, settings *tls.Config, err error) {
	at, err := config.Locate(configFile)
	if err != nil {
		return "", nil, err
	}
	address = at.HTTP
	if host, port, _ := net.SplitHostPort(address); host == "" || net.ParseIP(host).IsUnspecified() {
		address = net.JoinHostPort("localhost", port)
	}
	if at.CertFile == "" {
		return address, nil, nil
	}
	settings, leaf, err := trust(at.CertFile)
	switch {
	case err != nil:
	case len(leaf.DNSNames) > 0:
		settings.ServerName = strings.Replace(leaf.DNSNames[0], "*", "stratad", 1)
	case len(leaf.IPAddresses) > 0:
		settings.ServerName = leaf.IPAddresses[0].String()
	}
	return "https://" + address, settings, err
}

// trust returns settings that accept the certificates in a PEM file, and the first of those.
func trust(file string) (*tls.Config, *x509.Certificate, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, nil, err
	}
	settings := &tls.Config{RootCAs: x509.NewCertPool()}
	settings.RootCAs.AppendCertsFromPEM(text)
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if first, err := x509.ParseCertificate(block.Bytes); err == nil {
			return settings, first, nil
		}
	}
	return nil, nil, fmt.Errorf("%s holds no PEM certificate", file)
}
