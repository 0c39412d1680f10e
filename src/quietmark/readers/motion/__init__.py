"""A gun's motion and its impacts: IMU exports, aim traces and targets' files."""
