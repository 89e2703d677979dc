"""Linear-Gaussian models: regression, Gaussian networks and the Kalman filter, by exact linear algebra."""
