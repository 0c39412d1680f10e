"""The picture code that analysis needs. It runs at the club and in the lab."""
