"""What commands print: boards, tables, messages, progress bars and plots."""
