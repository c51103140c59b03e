"""What the plugin's commands and tools do. The TypeScript in plugins/ccs only carries calls."""
