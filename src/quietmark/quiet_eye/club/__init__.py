"""What the club's service needs of this sport."""
