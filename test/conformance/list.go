package main

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// list is the known differences: for each place, the specs that fail there, with their reasons.
type list map[string]map[string]string

func parseList(content []byte) (list, error) {
	var entries []struct {
		Spec   string   `json:"spec"`
		Fails  []string `json:"fails"`
		Reason string   `json:"reason"`
	}
	if err := yaml.UnmarshalStrict(content, &entries); err != nil {
		return nil, err
	}
	known := list{}
	for i, entry := range entries {
		reason := strings.TrimSpace(entry.Reason)
		if entry.Spec == "" || len(entry.Fails) == 0 || reason == "" {
			return nil, fmt.Errorf("entry %d needs all of spec, fails and reason", i+1)
		}
		for _, place := range entry.Fails {
			if !slices.Contains(places, place) {
				return nil, fmt.Errorf("%q: %q is not one of %v", entry.Spec, place, places)
			}
			if known[place][entry.Spec] != "" {
				return nil, fmt.Errorf("%q is listed twice for %s", entry.Spec, place)
			}
			if known[place] == nil {
				known[place] = map[string]string{}
			}
			known[place][entry.Spec] = reason
		}
	}
	return known, nil
}
