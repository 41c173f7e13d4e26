"""The tree that every reader gives, and the one stage that makes plain rules from it."""
