"""Worker processes: the pool, what runs inside a worker, and an ordered map over both."""
