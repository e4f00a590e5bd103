package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/stratad/stratad/internal/ingest/devbroker"
)

func init() { commands = append(commands, brokerCommand) }

func brokerCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "broker", Short: "Run a Kafka broker for trying things out", Args: cobra.NoArgs,
		Long:    "Run a Kafka broker on loopback for trying things out. It creates topics on first use, and keeps messages only in memory.",
		Example: "  stratad broker --listen 127.0.0.1:9092",
	}
	address := command.Flags().String("listen", "127.0.0.1:9092", "a loopback `address`")
	command.RunE = action(func(ctx context.Context, _ []string) error {
		broker, err := devbroker.Start(*address)
		if err != nil {
			return err
		}
		defer broker.Close()
		fmt.Println("listening on", broker.ListenAddrs()[0])
		<-ctx.Done()
		return nil
	})
	return command
}
