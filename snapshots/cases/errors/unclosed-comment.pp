/* A remark.
