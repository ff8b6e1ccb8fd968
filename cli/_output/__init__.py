"""What commands print: boards, tables, answers, messages, progress bars and plots."""
