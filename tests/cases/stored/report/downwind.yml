dialect: duckdb
repositories: [../shop]
