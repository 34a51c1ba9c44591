"""The only user of imapclient."""
