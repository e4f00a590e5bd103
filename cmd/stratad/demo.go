package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"
	"github.com/stratad/stratad/cmd/stratad/internal/demo"
	"go.uber.org/zap"
)

func init() { commands = append(commands, demoCommand) }

func demoCommand() *cobra.Command {
	o := demo.Options{Out: os.Stdout, Progress: os.Stderr, Log: newLogger(zap.ErrorLevel)}
	command := &cobra.Command{
		Use: "demo", Short: "Sample a made-up stream, and show estimates beside exact answers", Example: "  stratad demo --rows 500000 --keep", Args: cobra.NoArgs,
		PreRunE: func(*cobra.Command, []string) error {
			if o.Rows < 1 || o.Rows > 50_000_000 {
				return errors.New("--rows goes from 1 to 50000000: the demo's broker keeps every message in memory")
			}
			return nil
		},
		RunE: action(func(ctx context.Context, _ []string) error {
			o.Stored = counting("stored", o.Rows)
			return demo.Run(ctx, o)
		}),
	}
	command.Flags().Int64Var(&o.Rows, "rows", 2_000_000, "how many rows to send")
	command.Flags().BoolVar(&o.Keep, "keep", false, "go on serving afterwards, with the console")
	return command
}
