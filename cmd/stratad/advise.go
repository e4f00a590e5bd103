package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/stratad/stratad/cmd/stratad/internal/report"
	"github.com/stratad/stratad/internal/api"
)

func init() { commands = append(commands, adviseCommand) }

func adviseCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "advise", Short: "Propose samples from the query log, as YAML", Example: "  stratad advise > samples.d/advised.yaml", Args: cobra.NoArgs,
		Long: "Propose the samples that would take most work off the base tables, as YAML.\n\n" +
			"Each is drawn on trial, and the logged queries are put to it, so this scans the tables several times. It changes nothing.",
	}
	return asClient(command, func(ctx context.Context, client *api.Client, _ []string) error {
		advice, err := client.Advise(ctx)
		switch {
		case err != nil:
			return err
		case advice.Queries == 0:
			fmt.Fprintln(os.Stderr, "no aggregation in the query log has read a base table, so there is nothing to propose")
		case len(advice.Proposals) == 0:
			fmt.Fprintf(os.Stderr, "no new sample would answer any of the %d logged aggregations that read a base table; stratad.queries has each one's reason\n", advice.Queries)
		}
		report.Advice(os.Stdout, advice)
		return nil
	})
}
