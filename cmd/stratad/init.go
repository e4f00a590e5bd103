package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/stratad/stratad/cmd/stratad/internal/propose"
)

func init() { commands = append(commands, initCommand) }

func initCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "init [FILE]", Short: "Print a configuration for a file's rows or a topic's messages", Args: cobra.MaximumNArgs(1),
		Long: "Print a configuration with the columns, a QCS and measures that suit a CSV, JSON Lines or Parquet file, or the latest messages of a topic.\n" +
			"For a file, the configuration reads what `stratad produce` sends from it.",
		Example: "  stratad init flights.csv > stratad.yaml\n  stratad init --brokers 127.0.0.1:9092 --topic flights --qcs origin > stratad.yaml",
	}
	var o propose.Options
	cluster := kafkaFlags(command)
	spellingFlags(command, &o.File)
	command.Flags().StringVar(&o.Topic, "topic", "", "the `topic` to look at, or to name for a file (default the file's name)")
	command.Flags().StringArrayVar(&o.QCS, "qcs", nil, "stratify by this `expression` in place of the proposed one; give it again for more")
	command.Flags().StringVar(&o.Rows, "rows-path", "",
		"make a row of each item of the array at this `path`, or with . of each message")
	command.Flags().StringVar(&o.Proto, "proto", "", "read the topic's messages by this .proto or descriptor `file`")
	command.Flags().StringVar(&o.Message, "message", "", "the `type` of the messages, if that file has several")
	command.PreRunE = func(command *cobra.Command, args []string) error {
		if len(args) == 0 && (o.Topic == "" || (!command.Flags().Changed("brokers") && !command.Flags().Changed("config"))) {
			return errors.New("give a file, or --brokers and --topic")
		}
		if (len(args) > 0 && o.Proto != "") || (o.Message != "" && o.Proto == "") {
			return errors.New("--proto is for a topic, and --message goes with it")
		}
		return nil
	}
	command.RunE = action(func(ctx context.Context, args []string) (err error) {
		if o.Kafka, err = cluster(); err != nil {
			return err
		}
		var proposal propose.Proposal
		done := working("reading")
		if len(args) == 1 {
			proposal, err = propose.FromFile(ctx, args[0], o)
		} else {
			proposal, err = propose.FromTopic(ctx, o)
		}
		if done(); err != nil {
			return err
		}
		warnOf(proposal.Warnings)
		fmt.Print(proposal.YAML)
		return nil
	})
	return command
}
