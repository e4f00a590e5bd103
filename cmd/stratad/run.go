package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/stratad/stratad/internal/api"
)

func init() { commands = append(commands, runCommand) }

func runCommand() *cobra.Command {
	jobs := []string{"resample", "retention", "audit", "compact", "refresh"}
	command := &cobra.Command{
		Use: "run JOB", Short: "Run a maintenance job now, and wait for it", Example: "  stratad run resample",
		Long: "Run a maintenance job now, and wait for it: " + strings.Join(jobs, ", ") + ".",
		Args: cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs), ValidArgs: jobs,
	}
	return asClient(command, func(ctx context.Context, client *api.Client, args []string) error {
		started := time.Now()
		job, err := client.RunJob(ctx, args[0])
		if err == nil {
			fmt.Printf("%s is done in %.1f s\n", job.Name, time.Since(started).Seconds())
		}
		return err
	})
}
