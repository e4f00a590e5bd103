package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"
	"github.com/stratad/stratad/cmd/stratad/internal/report"
	"github.com/stratad/stratad/internal/api"
)

func init() { commands = append(commands, statusCommand) }

func statusCommand() *cobra.Command {
	command := &cobra.Command{Use: "status", Short: "Show tables, lag, samples, rollups and jobs", Example: "  stratad status --config stratad.yaml", Args: cobra.NoArgs}
	return asClient(command, func(ctx context.Context, client *api.Client, _ []string) error {
		status, err := client.Status(ctx)
		if err == nil {
			report.Status(os.Stdout, status)
		}
		return err
	})
}
