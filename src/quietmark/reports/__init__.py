"""The plots and HTML that the lab and the club both show."""
