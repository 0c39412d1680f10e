"""The contest between a task's candidates, and the winner's export."""
