package profiles

// HarnessNames returns the names of all harnesses, the preferred one first.
func HarnessNames() []string { return harnessNames() }
