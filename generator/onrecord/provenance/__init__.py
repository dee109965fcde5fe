"""Other people's word on when a seal existed: git history and timestamp authorities."""
