"""The steps of a cycle, in order: observe, identify, recover, settle, learn, sort, move."""
