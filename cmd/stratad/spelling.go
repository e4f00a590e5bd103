package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/stratad/stratad/internal/datafile"
)

// spellingFlags adds the flags that say what a CSV file means where it does not show that itself.
func spellingFlags(command *cobra.Command, o *datafile.Options) {
	mark := choice[datafile.Spelling]{&o.Decimal, []datafile.Spelling{datafile.Point, datafile.Comma}}
	order := choice[datafile.DateOrder]{&o.DateOrder, []datafile.DateOrder{datafile.DayFirst, datafile.MonthFirst}}
	command.Flags().Var(mark, "decimal-mark", "a CSV file's decimal mark, where it leaves 1.200 in doubt")
	command.Flags().Var(order, "date-order", "a CSV file's order of day and month, where it leaves 01/02/2026 in doubt")
}

// choice is a flag that takes one of a few words.
type choice[T ~string] struct {
	value *T
	words []T
}

func (c choice[T]) String() string { return string(*c.value) }

func (c choice[T]) Type() string {
	words := make([]string, len(c.words))
	for i, word := range c.words {
		words[i] = string(word)
	}
	return strings.Join(words, "|")
}

func (c choice[T]) Set(word string) error {
	if !slices.Contains(c.words, T(word)) {
		return fmt.Errorf("give one of %s", c.Type())
	}
	*c.value = T(word)
	return nil
}
