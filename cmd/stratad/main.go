// Command stratad keeps stratified samples of Kafka topics and answers aggregate SQL from them.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/stratad/stratad/internal/api"
)

func main() { os.Exit(run()) }

// failure marks an error of a command that was used rightly. Any other is wrong usage.
type failure struct{ error }

// commands gains one entry from each subcommand's file.
var commands []func() *cobra.Command

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	root := &cobra.Command{
		Use: "stratad", Short: "Fast approximate SQL, with error bounds, over stratified samples of Kafka topics",
		Version: api.Version(),
		Example: `  stratad demo
  stratad init --brokers kafka:9092 --topic flights > stratad.yaml
  stratad serve --config stratad.yaml
  stratad query 'SELECT origin, avg(delay) FROM flights GROUP BY origin'`,
		SilenceUsage: true, SilenceErrors: true,
	}
	for _, command := range commands {
		root.AddCommand(command())
	}
	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case errors.As(err, new(failure)):
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	fmt.Fprintf(os.Stderr, "%v\nSee `%s --help`.\n", err, command.CommandPath())
	return 2
}

// action is a command's work, once its usage has been checked.
func action(work func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		if err := work(command.Context(), args); err != nil {
			return failure{err}
		}
		return nil
	}
}

func require(command *cobra.Command, flags ...string) {
	for _, name := range flags {
		cobra.CheckErr(command.MarkFlagRequired(name))
	}
}
