package cli

import "github.com/spf13/cobra"

func (a *app) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the store, while others go on working",
		Long: `Copy the store to a new file, verifying it on the way. The copy is a store with
every label saved before the backup began. It never replaces a file.`,
		Example: "  candor backup candor-friday.db",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			st, err := a.open()
			if err != nil {
				return err
			}
			r, err := st.Backup(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return a.print(sentence(r, "Copied %s to %s.", contents(r), args[0]))
		},
	}
}
