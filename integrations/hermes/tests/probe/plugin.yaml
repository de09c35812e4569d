name: probe
version: "1"
description: Another plugin, for Tacita's tests.
kind: standalone
