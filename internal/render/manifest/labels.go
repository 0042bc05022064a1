package manifest

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// LabelSelector reads a selector with matchLabels and matchExpressions. One that is not valid selects nothing.
func LabelSelector(data any) labels.Selector {
	spec := &metav1.LabelSelector{MatchLabels: TextMap(data, "matchLabels")}
	for _, e := range List(data, "matchExpressions") {
		requirement := metav1.LabelSelectorRequirement{
			Key: Text(e, "key"), Operator: metav1.LabelSelectorOperator(Text(e, "operator")),
		}
		for _, value := range List(e, "values") {
			requirement.Values = append(requirement.Values, Text(value))
		}
		spec.MatchExpressions = append(spec.MatchExpressions, requirement)
	}
	selector, err := metav1.LabelSelectorAsSelector(spec)
	if err != nil {
		return labels.Nothing()
	}
	return selector
}
