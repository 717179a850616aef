//go:build !unix

package datadir

func inheritOwner(string) error { return nil }
