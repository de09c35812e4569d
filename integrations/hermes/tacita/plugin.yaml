name: tacita
version: "0.1.0"
description: Lets the agent use secrets that its model never sees, and keeps signed receipts.
kind: standalone
requires_hermes: ">=0.19"
provides_tools:
  - tacita_status
  - tacita_doctor
  - tacita_secrets
  - tacita_redact
  - tacita_audit
  - tacita_run
  - tacita_scan
  - tacita_save
  - tacita_fetch
  - tacita_list
  - tacita_restore
  - tacita_push
  - tacita_recovery_drill
  - tacita_remember
  - tacita_make_cards
  - tacita_recall
  - tacita_forget
  - tacita_set_wallet
  - tacita_pair
  - tacita_prepare_send
  - tacita_chain_sync
  - tacita_guide
provides_hooks:
  - pre_gateway_dispatch
  - pre_llm_call
  - pre_tool_call
  - transform_llm_output
  - transform_terminal_output
provides_middleware:
  - llm_execution
  - tool_execution
config_schema:
  binary_path: {type: str, required: false}
