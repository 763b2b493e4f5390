"""What is kept between launches: datasets and runs in DuckDB, and background jobs."""
