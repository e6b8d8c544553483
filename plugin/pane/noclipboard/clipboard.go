// Package clipboard takes the place of the one that Bubbles imports. That one searches PATH for
// several programs whenever a process starts, which every maestro command would pay for.
// The board needs none of them: its terminal does the pasting.
package clipboard

import "errors"

// ReadAll always fails.
func ReadAll() (string, error) { return "", errors.ErrUnsupported }

// WriteAll always fails.
func WriteAll(string) error { return errors.ErrUnsupported }
