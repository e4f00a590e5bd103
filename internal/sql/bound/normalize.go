package bound

import "slices"

// binding names a column by the operator that makes it. The engine turns bindings into places,
// but not beneath a table function, as in generate_series((SELECT min(day) FROM daily), ...).
type binding struct {
	Table  uint64 `json:"table_index"`
	Column int    `json:"column_index"`
}

// numbering has the numbers, other than TableIndex, by which bindings name an operator.
type numbering struct {
	GroupIndex     uint64 `json:"group_index"`
	AggregateIndex uint64 `json:"aggregate_index"`
	GroupingsIndex uint64 `json:"groupings_index"`
	WindowIndex    uint64 `json:"window_index"`
	UnnestIndex    uint64 `json:"unnest_index"`
	MarkIndex      uint64 `json:"mark_index"`
	// Bindings are those of an operator that the binder has found to be empty.
	Bindings []binding
}

// normalize gives each expression of a tree the one form that readers know. It returns the operator's bindings.
func (op *Operator) normalize() []binding {
	var inputs [][]binding
	for _, child := range op.Children {
		inputs = append(inputs, child.normalize())
	}
	all := slices.Concat(inputs...)
	op.walkOverInput(normalizeOver(all))
	for _, c := range op.Conditions {
		if c.Right == nil {
			c.Left.walk(normalizeOver(all))
		} else {
			c.Left.walk(normalizeOver(inputs[0]))
			c.Right.walk(normalizeOver(inputs[1]))
		}
	}
	return op.bindings(inputs)
}

func normalizeOver(input []binding) func(*Expression) {
	return func(e *Expression) {
		switch {
		case e.WindowFilter != nil:
			e.Filter = e.WindowFilter
		case e.Class == "BOUND_UNNEST":
			e.Children = []*Expression{e.Child}
		case e.Binding != nil:
			if place := slices.Index(input, *e.Binding); place >= 0 {
				e.Class, e.Type, e.Index = "BOUND_REF", "BOUND_REF", place
			}
		}
	}
}

func (op *Operator) bindings(inputs [][]binding) []binding {
	numbered := func(table uint64, count int) []binding {
		list := make([]binding, count)
		for i := range list {
			list[i] = binding{table, i}
		}
		return list
	}
	all := slices.Concat(inputs...)
	switch op.Type {
	case "LOGICAL_GET":
		own := numbered(op.TableIndex, len(op.ColumnIndexes))
		if len(op.ProjectedInput) == 0 {
			return own
		}
		return append(own, Kept(all, op.ProjectedInput)...)
	case "LOGICAL_EMPTY_RESULT":
		return op.Bindings
	case "LOGICAL_DUMMY_SCAN":
		return numbered(op.TableIndex, 1)
	case "LOGICAL_EXPRESSION_GET":
		return numbered(op.TableIndex, len(op.ValueTypes))
	case "LOGICAL_CTE_REF":
		return numbered(op.TableIndex, len(op.ChunkTypes))
	case "LOGICAL_PROJECTION":
		return numbered(op.TableIndex, len(op.Expressions))
	case "LOGICAL_UNION", "LOGICAL_EXCEPT", "LOGICAL_INTERSECT", "LOGICAL_RECURSIVE_CTE":
		return numbered(op.TableIndex, op.ColumnCount)
	case "LOGICAL_MATERIALIZED_CTE":
		return inputs[1]
	case "LOGICAL_AGGREGATE_AND_GROUP_BY":
		return slices.Concat(numbered(op.GroupIndex, len(op.Groups)), numbered(op.AggregateIndex, len(op.Expressions)),
			numbered(op.GroupingsIndex, len(op.GroupingFunctions)))
	case "LOGICAL_WINDOW":
		return append(all, numbered(op.WindowIndex, len(op.Expressions))...)
	case "LOGICAL_UNNEST":
		return append(all, numbered(op.UnnestIndex, len(op.Expressions))...)
	}
	if len(inputs) != 2 {
		return all
	}
	left := Kept(inputs[0], op.LeftKept)
	switch op.JoinType {
	case "SEMI", "ANTI":
		return left
	case "MARK":
		return slices.Concat(left, numbered(op.MarkIndex, 1))
	}
	return slices.Concat(left, Kept(inputs[1], op.RightKept))
}
