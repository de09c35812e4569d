import { Ellipsis, type LucideIcon } from "lucide-react";
import { Menu, MenuItem, MenuTrigger, Popover } from "react-aria-components";
import { Button } from "./Button";

export interface Command {
  label: string;
  icon: LucideIcon;
  danger?: boolean;
  run: () => void;
}

/** Entries that are `false` do not apply. */
export function ActionsMenu({ label, commands }: { label: string; commands: (Command | false)[] }) {
  return (
    <MenuTrigger>
      <Button look="quiet" icon={Ellipsis} aria-label={label} />
      <Popover className="popover" placement="bottom end">
        <Menu className="menu">
          {commands
            .filter((command) => command !== false)
            .map(({ label, icon: Icon, danger, run }) => (
              <MenuItem key={label} className={danger ? "danger" : ""} textValue={label} onAction={run}>
                <Icon /> {label}
              </MenuItem>
            ))}
        </Menu>
      </Popover>
    </MenuTrigger>
  );
}
