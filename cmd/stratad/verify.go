package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/stratad/stratad/internal/api"
)

func init() { commands = append(commands, verifyCommand) }

func verifyCommand() *cobra.Command {
	command := &cobra.Command{Use: "verify", Short: "Check every sample and rollup against the base table", Example: "  stratad verify", Args: cobra.NoArgs}
	return asClient(command, func(ctx context.Context, client *api.Client, _ []string) error {
		verification, err := client.Verify(ctx)
		for _, r := range verification.Reports {
			if len(r.Differences) == 0 {
				fmt.Printf("%s: agrees with the %s rows of %s\n", r.Name, humanize.Comma(r.AsOfRows), r.Table)
				continue
			}
			err = errors.New("verify found differences; `stratad run resample` draws the samples again")
			for _, difference := range r.Differences {
				fmt.Printf("%s: %s\n", r.Name, difference)
			}
		}
		return err
	})
}
