"""What the user data of an EKS node makes its image write. The source is awslabs/amazon-eks-ami."""
