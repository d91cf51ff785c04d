select id, euros from ledger
