"""The narrator that plays the written stories."""
