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
		Use: "advise", Short: "Print the samples and rollups that suit the query log, as YAML", Example: "  stratad advise > samples.d/advised.yaml", Args: cobra.NoArgs,
		Long: "Print the samples and rollups that the daemon has built for itself, or would if each logged query came again.\n\n" +
			"Declare them to keep them whatever the queries, or where auto is off. This changes nothing.",
	}
	return asClient(command, func(ctx context.Context, client *api.Client, _ []string) error {
		advice, err := client.Advise(ctx)
		switch {
		case err != nil:
			return err
		case len(advice.Proposals)+len(advice.Rollups) > 0:
		case advice.Queries == 0:
			fmt.Fprintln(os.Stderr, "no aggregation in the query log has read a base table, so there is nothing to propose")
		default:
			fmt.Fprintf(os.Stderr, "no new sample or rollup would answer any of the %d logged aggregations that read a base table; stratad.queries has each one's reason\n", advice.Queries)
		}
		report.Advice(os.Stdout, advice)
		return nil
	})
}
