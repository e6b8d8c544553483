package main

import (
	"errors"
)

func denySockets() error { return errors.ErrUnsupported }
