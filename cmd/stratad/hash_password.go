package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/stratad/stratad/internal/access"
	"golang.org/x/term"
)

func init() { commands = append(commands, hashPasswordCommand) }

func hashPasswordCommand() *cobra.Command {
	return &cobra.Command{
		Use: "hash-password", Short: "Print a password's hash, for router.users", Args: cobra.NoArgs,
		Example: "  stratad hash-password\n  stratad hash-password < password.txt",
		RunE: action(func(ctx context.Context, _ []string) error {
			password, err := newPassword(ctx)
			if err != nil {
				return err
			}
			hash, err := access.HashPassword(password)
			if err == nil {
				fmt.Println(hash)
			}
			return err
		}),
	}
}

// newPassword asks twice on a terminal, and otherwise reads one line.
func newPassword(ctx context.Context) (string, error) {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		lines := bufio.NewScanner(os.Stdin)
		lines.Scan()
		return lines.Text(), lines.Err()
	}
	password, err := askPassword(ctx, "Password: ")
	if err != nil {
		return "", err
	}
	again, err := askPassword(ctx, "Again: ")
	if err == nil && again != password {
		err = errors.New("the two passwords differ")
	}
	return password, err
}

// askPassword reads a line from the terminal with no echo, and turns that on again after Ctrl-C too.
func askPassword(ctx context.Context, prompt string) (string, error) {
	terminal := int(os.Stdin.Fd())
	before, err := term.GetState(terminal)
	if err != nil {
		return "", err
	}
	fmt.Fprint(os.Stderr, prompt)
	defer fmt.Fprintln(os.Stderr)
	var password []byte
	read := make(chan error, 1)
	go func() {
		var err error
		password, err = term.ReadPassword(terminal)
		read <- err
	}()
	select {
	case err := <-read:
		return string(password), err
	case <-ctx.Done():
		return "", errors.Join(context.Cause(ctx), term.Restore(terminal, before))
	}
}
